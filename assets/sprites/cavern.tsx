<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="cavern" tilewidth="64" tileheight="64" tilecount="48" columns="8">
 <image source="cavern.png" width="512" height="384"/>
 <tile id="0">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="64" height="64"/>
  </objectgroup>
 </tile>
 <tile id="1">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="64" height="64"/>
  </objectgroup>
 </tile>
 <tile id="2">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="64" height="64"/>
  </objectgroup>
 </tile>
 <tile id="3">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="64" height="64"/>
  </objectgroup>
 </tile>
 <tile id="4">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="64" height="64"/>
  </objectgroup>
 </tile>
 <tile id="5">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="64" height="64"/>
  </objectgroup>
 </tile>
 <tile id="6">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="64" height="64"/>
  </objectgroup>
 </tile>
 <tile id="7">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="64" height="64"/>
  </objectgroup>
 </tile>
 <tile id="8">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="64" height="64"/>
  </objectgroup>
 </tile>
 <tile id="9">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="64" height="64"/>
  </objectgroup>
 </tile>
 <tile id="10">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="64" height="64"/>
  </objectgroup>
 </tile>
 <tile id="11">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="64" height="64"/>
  </objectgroup>
 </tile>
 <tile id="12">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="64" height="64"/>
  </objectgroup>
 </tile>
 <tile id="13">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="64" height="64"/>
  </objectgroup>
 </tile>
 <tile id="14">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="64" height="64"/>
  </objectgroup>
 </tile>
 <tile id="15">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="64" height="64"/>
  </objectgroup>
 </tile>
 <tile id="16">
  <objectgroup draworder="index">
   <object id="1" x="0" y="64">
    <polygon points="0,0 64,-64 64,0"/>
   </object>
  </objectgroup>
 </tile>
 <tile id="17">
  <objectgroup draworder="index">
   <object id="1" x="0" y="64">
    <polygon points="0,0 64,-64 64,0"/>
   </object>
  </objectgroup>
 </tile>
 <tile id="18" type="ledge">
  <properties>
   <property name="one_way" type="bool" value="true"/>
  </properties>
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="64" height="16"/>
  </objectgroup>
 </tile>
 <tile id="19" type="crate">
  <properties>
   <property name="mass" type="float" value="1"/>
  </properties>
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="64" height="64"/>
  </objectgroup>
 </tile>
 <tile id="20" type="boulder">
  <properties>
   <property name="mass" type="float" value="12"/>
  </properties>
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="64" height="64">
    <ellipse/>
   </object>
  </objectgroup>
 </tile>
 <tile id="21">
  <objectgroup draworder="index">
   <object id="1" x="1" y="1" width="62" height="62">
    <ellipse/>
   </object>
  </objectgroup>
 </tile>
 <tile id="22">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="64" height="64"/>
  </objectgroup>
 </tile>
 <tile id="23">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="64" height="64"/>
  </objectgroup>
 </tile>
 <tile id="32">
  <objectgroup draworder="index">
   <object id="1" x="0" y="20" width="64" height="44"/>
  </objectgroup>
  <animation>
   <frame tileid="32" duration="110"/>
   <frame tileid="33" duration="110"/>
   <frame tileid="34" duration="110"/>
   <frame tileid="35" duration="110"/>
   <frame tileid="36" duration="110"/>
   <frame tileid="37" duration="110"/>
   <frame tileid="38" duration="110"/>
   <frame tileid="39" duration="110"/>
  </animation>
 </tile>
 <tile id="40" type="gem">
  <objectgroup draworder="index">
   <object id="1" x="8" y="8" width="48" height="48">
    <ellipse/>
   </object>
  </objectgroup>
  <animation>
   <frame tileid="40" duration="1400"/>
   <frame tileid="41" duration="80"/>
   <frame tileid="42" duration="120"/>
   <frame tileid="41" duration="80"/>
  </animation>
 </tile>
 <tile id="43">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="64" height="64"/>
  </objectgroup>
 </tile>
 <tile id="44">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="64" height="64"/>
  </objectgroup>
 </tile>
</tileset>
